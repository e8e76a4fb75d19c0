package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.REX;
import static io.sluice.planner.codegen.RuntimeCalls.strict;

import io.sluice.core.spi.DataType;
import io.sluice.planner.regex.Regex;
import io.sluice.planner.regex.RegexSearch;
import io.sluice.planner.runtime.InstantFormat;
import io.sluice.planner.runtime.TextEdits;
import io.sluice.planner.runtime.TextMatching;
import io.sluice.planner.runtime.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The calls of Sluice's own text functions, which take the place of Calcite's functions. */
record TextLowering(
    RuntimeCalls calls, CastLowering casts, RelDataType type, List<RexNode> arguments) {

  /** Null if the function is none of these. */
  @Nullable RexNode lower(String name) {
    if (arguments.stream().anyMatch(argument -> SqlTypeUtil.isBinary(argument.getType()))) {
      return lowerForBytes(name);
    }
    return switch (name) {
      case "CHAR_LENGTH", "CHARACTER_LENGTH" -> call("length", text(0));
      case "SUBSTRING" ->
          arguments.size() == 2
              ? call("rest", text(0), number(1))
              : call("substring", text(0), number(1), number(2));
      case "LEFT", "RIGHT", "REPEAT" -> call(name.toLowerCase(Locale.ROOT), text(0), number(1));
      case "POSITION" ->
          call(
              "position",
              text(0),
              text(1),
              arguments.size() > 2 ? number(2) : REX.makeExactLiteral(BigDecimal.ONE));
      case "OVERLAY" ->
          call(
              "overlay",
              text(0),
              text(1),
              number(2),
              arguments.size() > 3
                  ? number(3)
                  : strict(RuntimeCalls.type(DataType.INTEGER), Texts.class, "length", text(1)));
      case "LPAD", "RPAD" ->
          call(
              "pad",
              text(0),
              number(1),
              arguments.size() > 2 ? text(2) : REX.makeLiteral(" "),
              REX.makeLiteral(name.equals("LPAD")));
      case "DATE_FORMAT" ->
          calls.stateful(
              type,
              InstantFormat.class,
              REX.makeCall(SqlStdOperatorTable.ROW, arguments),
              "format",
              List.of(casts.use(arguments.get(0), DataType.DATETIME), text(1)));
      case "UPPER", "LOWER" -> edit("inCase", text(0), REX.makeLiteral(name.equals("UPPER")));
      case "INITCAP" -> edit("capitalized", text(0));
      case "REPLACE" -> edit("replace", text(0), text(1), text(2));
      case "TRANSLATE3" -> edit("translate", text(0), text(1), text(2));
      case "SPLIT" -> edit("split", text(0), arguments.size() > 1 ? text(1) : REX.makeLiteral(","));
      case "SPLIT_PART" -> edit("splitPart", text(0), text(1), number(2));
      case "SPLIT_INDEX" -> call("part", text(0), text(1), number(2));
      case "LIKE", "ILIKE" ->
          strict(
              type,
              TextMatching.class,
              "like",
              text(0),
              text(1),
              text(2),
              REX.makeLiteral(name.equals("ILIKE")));
      case "SIMILAR TO" -> strict(type, TextMatching.class, "similar", text(0), text(1), text(2));
      case "RLIKE", "REGEXP_LIKE" -> regex("contains");
      case "REGEXP_EXTRACT", "REGEXP_SUBSTR" ->
          arguments.size() > 2 ? regex("group", number(2)) : regex("extract");
      case "REGEXP_REPLACE" -> regex("replace", text(2));
      default -> null;
    };
  }

  private @Nullable RexNode lowerForBytes(String name) {
    if (name.equals("POSITION")) {
      return call(
          "position",
          asLatin1(0),
          asLatin1(1),
          arguments.size() > 2 ? number(2) : REX.makeExactLiteral(BigDecimal.ONE));
    }
    return name.equals("SPLIT") && arguments.size() == 2
        ? edit("splitBytes", asLatin1(0), asLatin1(1))
        : null;
  }

  private RexNode asLatin1(int index) {
    return strict(
        RuntimeCalls.type(DataType.STRING),
        TextEdits.class,
        "latin1",
        casts.use(arguments.get(index), DataType.BYTEA));
  }

  private RexNode edit(String method, RexNode... operands) {
    return strict(type, TextEdits.class, method, operands);
  }

  private RexNode call(String method, RexNode... operands) {
    return strict(type, Texts.class, method, operands);
  }

  /** Literals that would fail every row are refused now. */
  private RexNode regex(String method, RexNode... more) {
    if (arguments.get(1) instanceof RexLiteral literal
        && Literals.value(literal) instanceof String pattern) {
      Regex regex = Regex.of(pattern);
      if (more.length > 0
          && more[0] instanceof RexLiteral number
          && Literals.value(number) instanceof Long group) {
        regex.requireGroup(group.intValue());
      }
    }
    List<RexNode> operands = new ArrayList<>(List.of(text(0), text(1)));
    operands.addAll(List.of(more));
    return calls.stateful(type, RegexSearch.class, text(1), method, operands);
  }

  private RexNode text(int index) {
    return index < arguments.size()
        ? casts.use(arguments.get(index), DataType.STRING)
        : REX.makeLiteral("");
  }

  private RexNode number(int index) {
    return casts.use(arguments.get(index), DataType.INTEGER);
  }
}
