package io.sluice.connectors.format.decode;

import io.sluice.core.batch.FieldSelection;
import java.util.List;

/**
 * What a decoder is to produce. The columns of its rows are the stream's columns (or, if it is
 * schemaless, the names and then the document), followed by the metadata fields.
 *
 * @param selection the fields to read of a stream that has columns
 * @param names the top-level fields to read of a schemaless stream, typed ANY
 * @param document whether a schemaless stream also gives each whole event as JSON text
 * @param metadata names of the source's metadata fields, in any case
 */
public record DecodeRequest(
    FieldSelection selection, List<String> names, boolean document, List<String> metadata) {
  public DecodeRequest {
    names = List.copyOf(names);
    metadata = List.copyOf(metadata);
  }

  public static DecodeRequest declared(FieldSelection selection, List<String> metadata) {
    return new DecodeRequest(selection, List.of(), false, metadata);
  }

  public static DecodeRequest schemaless(
      List<String> names, boolean document, List<String> metadata) {
    return new DecodeRequest(FieldSelection.ALL, names, document, metadata);
  }
}
