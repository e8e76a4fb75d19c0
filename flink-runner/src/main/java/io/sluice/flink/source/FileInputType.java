package io.sluice.flink.source;

import io.sluice.connectors.cluster.Job;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;

/**
 * Reads a file stream on one task, with the gateway's own source, so that it gives the same events.
 */
public final class FileInputType implements InputType {
  @Override
  public String name() {
    return "file";
  }

  @Override
  public boolean hasPartitions() {
    return false;
  }

  @Override
  public Source<SourceRecord, ?, ?> source(Job.Input input, Job.Limits limits) {
    return new OfFiles(input, limits);
  }

  private static final class OfFiles extends OffsetsSource {
    private static final long serialVersionUID = 1;

    private final Job.Input input;
    private final Job.Limits limits;

    OfFiles(Job.Input input, Job.Limits limits) {
      this.input = input;
      this.limits = limits;
    }

    @Override
    public SourceReader<SourceRecord, Offsets> createReader(SourceReaderContext context) {
      return new FileReader(InputType.bind(input, limits));
    }
  }
}
