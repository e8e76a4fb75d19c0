package io.sluice.benchmarks.flink;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;

/** Hands rows to a consumer. Flink serialises a sink, so this holds only the consumer's number. */
record ConsumerSink(int id) implements Sink<RowData> {
  private static final List<Consumer<RowData>> CONSUMERS = new CopyOnWriteArrayList<>();

  static synchronized int register(Consumer<RowData> consumer) {
    CONSUMERS.add(consumer);
    return CONSUMERS.size() - 1;
  }

  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) {
    Consumer<RowData> consumer = CONSUMERS.get(id);
    return new SinkWriter<>() {
      @Override
      public void write(RowData row, Context unused) {
        consumer.accept(row);
      }

      @Override
      public void flush(boolean endOfInput) {}

      @Override
      public void close() {}
    };
  }
}
