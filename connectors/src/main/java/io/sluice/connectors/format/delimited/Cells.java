package io.sluice.connectors.format.delimited;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.sluice.connectors.support.Payloads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads delimited text row by row. */
final class Cells implements AutoCloseable {
  private static final CsvFactory EXACT = new CsvFactory();
  private static final CsvFactory TRIMMING =
      CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

  /** A cell can take one byte of a message, and far more of memory. */
  private static final int MOST_CELLS = 100_000;

  private final CsvParser parser;

  /** Padded text has spaces around its cells that are not part of them. */
  Cells(String text, char delimiter, boolean padded) throws IOException {
    parser = (padded ? TRIMMING : EXACT).createParser(text);
    parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(delimiter));
  }

  /** Whether the line is written as {@code a, b} and not as {@code a,b}. */
  static boolean isPadded(String line, char delimiter) {
    return delimiter != ' '
        && (line.contains(delimiter + " ") || line.contains(" " + delimiter) || line.endsWith(" "));
  }

  /** The number of cells up to the last one that is not blank. */
  static int width(List<String> row) {
    int width = row.size();
    while (width > 0 && row.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }

  /** The next row that is not blank; empty at the end. */
  List<String> nextRow() throws IOException {
    try {
      while (parser.nextToken() != null) {
        List<String> row = new ArrayList<>();
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
          if (row.size() == MOST_CELLS) {
            throw Payloads.reject("The row has more than " + MOST_CELLS + " values");
          }
          row.add(parser.getText());
        }
        if (width(row) > 0) {
          return row;
        }
      }
      return List.of();
    } catch (JsonProcessingException e) {
      throw Payloads.reject(
          "The quotes do not pair up; put quotes around the whole value and double those inside"
              + " it. "
              + e.getOriginalMessage());
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
