package io.sluice.engine.journal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.google.common.primitives.Booleans;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.storage.segment.SegmentScan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes JSON documents apart into a column for each path and a {@link DocumentTemplate} for each
 * row, so that they compress like typed rows and a query reads only its fields.
 */
final class DocumentShredder {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .build();

  /** Where keys are data there is no end to paths. The rest stay in the templates. */
  private static final int MOST_PATHS = 500;

  private static final int LEAST_PATHS = 16;
  private static final int CHARACTERS_PER_PATH = 4;
  private static final int DEEPEST = 8;
  private static final int NO_COLUMN = SegmentScan.ABSENT;

  private static final class Node {
    final String path;
    final int number;
    final Map<String, Node> members = new LinkedHashMap<>();
    final Set<JsonToken> tokens = EnumSet.noneOf(JsonToken.class);
    int column = NO_COLUMN;
    int keysColumn = NO_COLUMN;
    int lastRow = -1;
    char style = DocumentTemplate.PLAIN;

    /** Whether its columns have all that a decoder would make of it, if its members' do. */
    boolean plain = true;

    Node(String path, int number) {
      this.path = path;
      this.number = number;
    }

    List<DocumentShape.Member> describeMembers() {
      return members.entrySet().stream()
          .map(each -> each.getValue().describe(each.getKey()))
          .toList();
    }

    DocumentShape.Member describe(String name) {
      List<DocumentShape.Member> inner = describeMembers();
      boolean exact = plain && inner.stream().allMatch(DocumentShape.Member::exact);
      return new DocumentShape.Member(
          name,
          column,
          keysColumn,
          exact ? inner : List.of(),
          exact,
          tokens.stream()
              .filter(token -> token != JsonToken.VALUE_NULL)
              .map(DocumentShape::typeOf)
              .collect(Collectors.toSet()));
    }
  }

  private final int size;
  private final int mostPaths;
  private final Node root = new Node("", 0);
  private final List<Field> fields = new ArrayList<>();
  private final List<@Nullable Object[]> values = new ArrayList<>();
  private final ColumnBuilder templates;
  private final Map<String, String> known = new HashMap<>();
  private final StringBuilder template = new StringBuilder();
  private int paths;
  private boolean complete = true;

  /* The document in hand, and how much of it the template has. */
  private String text = "";
  private int row;
  private int copied;

  DocumentShredder(Column documents, int size) {
    this.size = size;
    this.templates = new ColumnBuilder(DataType.STRING, size);
    long perPath = CHARACTERS_PER_PATH * Math.max(1L, size);
    this.mostPaths =
        (int) Math.min(MOST_PATHS, LEAST_PATHS + documents.estimateBytes(size) / perPath);
    for (row = 0; row < size; row++) {
      String document = (String) documents.box(row, DataType.STRING);
      templates.set(row, document == null ? null : shred(document));
    }
  }

  DocumentShape shape() {
    return new DocumentShape(root.describeMembers(), complete);
  }

  /** Gives the columns of the values, and then the templates. */
  void columns(BiConsumer<Field, Column> output) {
    for (int column = 0; column < fields.size(); column++) {
      @Nullable Object[] all = values.get(column);
      boolean[] nulls = new boolean[size];
      for (int index = 0; index < size; index++) {
        nulls[index] = all[index] == null;
      }
      output.accept(
          fields.get(column), new ObjectColumn(all, Booleans.contains(nulls, true) ? nulls : null));
    }
    output.accept(new Field("_template", DataType.STRING), templates.build());
  }

  private String shred(String document) {
    text = document;
    copied = 0;
    template.setLength(0);
    try (JsonParser parser = JSON.createParser(document)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        readObject(parser, root, 1);
        if (parser.nextToken() == null) {
          return known.computeIfAbsent(
              template.append(text, copied, text.length()).toString(), same -> same);
        }
      }
    } catch (IOException notJson) {
      // A decoder has its own verdict on it.
    }
    complete = false;
    root.members.values().forEach(node -> node.plain = false);
    paths = mostPaths;
    return DocumentTemplate.VERBATIM + document;
  }

  private void readObject(JsonParser parser, Node object, int depth) throws IOException {
    StringBuilder keys = new StringBuilder();
    for (String name; (name = parser.nextFieldName()) != null; ) {
      JsonToken token = parser.nextToken();
      Node node = member(object, name);
      if (node == null) {
        parser.skipChildren();
        continue;
      }
      if (node.lastRow == row) {
        node.plain = false;
        parser.skipChildren();
      } else if (token == JsonToken.START_OBJECT && depth < DEEPEST) {
        readObject(parser, node, depth + 1);
      } else {
        node.plain &= token.isScalarValue();
        readValue(parser, token, node);
      }
      node.lastRow = row;
      node.tokens.add(token);
      keys.append((char) (DocumentShape.FIRST_KEY + node.number));
    }
    if (depth > 1) {
      object.keysColumn =
          object.keysColumn == NO_COLUMN ? addColumn("_keys " + object.path) : object.keysColumn;
      values.get(object.keysColumn)[row] = known.computeIfAbsent(keys.toString(), same -> same);
    }
  }

  private @Nullable Node member(Node object, String name) {
    Node node = object.members.get(name);
    if (node == null && paths < mostPaths) {
      node = new Node(object.equals(root) ? name : object.path + "." + name, object.members.size());
      object.members.put(name, node);
      paths++;
    } else if (node == null && !object.equals(root)) {
      object.plain = false;
    } else if (node == null) {
      complete = false;
      // Its values would be read under another spelling.
      root.members.forEach((other, each) -> each.plain &= !name.equalsIgnoreCase(other));
    }
    return node;
  }

  private void readValue(JsonParser parser, JsonToken token, Node node) throws IOException {
    int start = (int) parser.currentTokenLocation().getCharOffset();
    if (token.isStructStart()) {
      String whole =
          text.substring(start, (int) parser.skipChildren().currentLocation().getCharOffset());
      cut(set(node, whole), start, whole, DocumentTemplate.PLAIN);
      return;
    }
    String written = parser.getText();
    if (token == JsonToken.VALUE_STRING) {
      // With an escape the text between the quotes is another.
      if (text.startsWith("\"", start + 1 + written.length()) && written.indexOf('\\') < 0) {
        cut(set(node, written), start + 1, written, DocumentTemplate.PLAIN);
      } else {
        var unused = set(node, written);
      }
    } else if (token == JsonToken.VALUE_NUMBER_FLOAT && Double.isFinite(parser.getDoubleValue())) {
      double value = parser.getDoubleValue();
      cut(set(node, value), start, written, styleOf(written, value, node));
    } else if (!token.isNumeric()) {
      Boolean value = token == JsonToken.VALUE_NULL ? null : parser.getBooleanValue();
      cut(set(node, value), start, written, DocumentTemplate.PLAIN);
    } else if (token == JsonToken.VALUE_NUMBER_INT
        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
      char style = written.equals("-0") ? DocumentTemplate.MARK : DocumentTemplate.PLAIN;
      cut(set(node, parser.getLongValue()), start, written, style);
    } else {
      node.plain = false;
    }
  }

  /** The style that gives the text back, or MARK. It keeps the last, so that templates are few. */
  private static char styleOf(String written, double value, Node node) {
    int places = written.length() - written.indexOf('.') - 1;
    if (written.length() > DocumentTemplate.MOST_DIGITS + 1
        || written.indexOf('e') >= 0
        || written.indexOf('E') >= 0) {
      return written.equals(DocumentTemplate.shortest(value))
          ? DocumentTemplate.SHORTEST
          : DocumentTemplate.MARK;
    }
    char fixed = (char) (DocumentTemplate.FIXED + places);
    if (places > 1 && written.endsWith("0")) {
      node.style = fixed;
    }
    return node.style == fixed ? fixed : DocumentTemplate.PLAIN;
  }

  private int set(Node node, @Nullable Object value) {
    if (node.column == NO_COLUMN) {
      node.column = addColumn(node.path);
    }
    values.get(node.column)[row] = value;
    return node.column;
  }

  private int addColumn(String name) {
    fields.add(new Field(name, DataType.ANY));
    values.add(new Object[size]);
    return fields.size() - 1;
  }

  private void cut(int column, int start, String written, char style) {
    if (style != DocumentTemplate.MARK && start >= copied && text.startsWith(written, start)) {
      template.append(text, copied, start).append(DocumentTemplate.MARK);
      template.append((char) (column + 1)).append(style);
      copied = start + written.length();
    }
  }
}
