package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.format.decode.Rejection;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A decoded batch, in forms that are easy to compare. */
record Decoded(DecodedBatch batch, List<Field> fields) {
  static final DecodeRequest EVERYTHING =
      new DecodeRequest(FieldSelection.ALL, List.of(), true, List.of());

  static Decoded of(StreamBinding stream, String... payloads) {
    return of(stream, EVERYTHING, payloads);
  }

  static Decoded of(StreamBinding stream, DecodeRequest request, String... payloads) {
    return ofBytes(stream, request, Stream.of(payloads).map(Fixture::bytes).toList());
  }

  static Decoded ofBytes(StreamBinding stream, DecodeRequest request, List<byte[]> payloads) {
    return ofMessages(
        stream, request, payloads.stream().map(bytes -> new Message(bytes, List.of())).toList());
  }

  static Decoded ofMessages(StreamBinding stream, DecodeRequest request, List<Message> messages) {
    BatchDecoder decoder = stream.newDecoder(request);
    return new Decoded(decoder.decode(messages), decoder.fields());
  }

  List<List<Object>> values() {
    return IntStream.range(0, batch.rows().size())
        .mapToObj(row -> batch.rows().box(row, fields))
        .toList();
  }

  /** Cells joined by {@code |}. */
  List<String> rows() {
    return values().stream()
        .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
        .toList();
  }

  List<String> rejections() {
    return batch.rejections().stream().map(Rejection::reason).toList();
  }

  List<String> faults() {
    return batch.faults().stream().map(FieldFault::reason).toList();
  }

  /** The rows, of a batch that must have had no trouble. */
  List<String> cleanRows() {
    assertThat(rejections()).isEmpty();
    assertThat(faults()).isEmpty();
    return rows();
  }
}
