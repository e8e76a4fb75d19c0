package io.sluice.connectors.format.decode;

import java.util.Map;

/** A decoder that learns the names of the fields from a header. */
public interface HeaderReader {
  /** Each declared column that some header so far has lacked, with the names in that header. */
  Map<String, String> columnsNotInHeader();
}
