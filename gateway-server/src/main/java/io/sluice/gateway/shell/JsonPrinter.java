package io.sluice.gateway.shell;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;

/**
 * An array with an object for each row. The comma leads the line, so that each line is whole before
 * it is known whether another follows.
 */
final class JsonPrinter implements RowPrinter {
  private static final JsonFactory JSON = new JsonFactory();

  private final Writer out;
  private final List<String> keys;
  private boolean first = true;

  JsonPrinter(ResultSetMetaData columns, Writer out) throws SQLException, IOException {
    this.out = out;
    this.keys = distinctLabels(columns);
    out.write("[\n");
  }

  @Override
  public void row(ResultSet rows) throws SQLException, IOException {
    StringWriter line = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(line)) {
      json.writeStartObject();
      for (int column = 1; column <= keys.size(); column++) {
        json.writeFieldName(keys.get(column - 1));
        writeValue(json, rows, column);
      }
      json.writeEndObject();
    }
    out.write((first ? " " : ",") + line + "\n");
    first = false;
  }

  @Override
  public void finish() throws IOException {
    out.write("]\n");
  }

  private static void writeValue(JsonGenerator json, ResultSet rows, int column)
      throws SQLException, IOException {
    Object value = rows.getObject(column);
    if (value instanceof Timestamp timestamp) {
      json.writeString(timestamp.toInstant().toString());
    } else if (value instanceof Array || value instanceof Struct || value instanceof BigDecimal) {
      json.writeRawValue(rows.getString(column));
    } else if (value instanceof Number || value instanceof Boolean || value instanceof byte[]) {
      json.writeObject(value);
    } else {
      json.writeString(rows.getString(column));
    }
  }

  /**
   * A reader would keep only one value of a repeated key, so the second {@code x} is {@code x0}.
   */
  private static List<String> distinctLabels(ResultSetMetaData columns) throws SQLException {
    List<String> labels = new ArrayList<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      labels.add(columns.getColumnLabel(column));
    }
    List<String> keys = new ArrayList<>();
    for (String label : labels) {
      String key = label;
      for (int n = 0; keys.contains(key) || (n > 0 && labels.contains(key)); n++) {
        key = label + n;
      }
      keys.add(key);
    }
    return keys;
  }
}
