package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.eventpattern.EventPattern;
import io.sluice.planner.function.EventPatternDefinition;
import io.sluice.planner.statement.PatternSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Copies a {@code pattern [...]} into a SELECT of its tags, with an {@link EventPatternDefinition}
 * for WHERE. Each stream stands once in its FROM, so that an event reaches all filters at once.
 */
final class EventPatternRewriter {
  private final BiFunction<SqlIdentifier, FromScope, SqlNode> sources;
  private final Function<FromScope, ExpressionRewriter> expressions;
  private final Function<SqlIdentifier, String> identities;

  private final List<String> streamNames = new ArrayList<>();
  private final List<FromScope> streams = new ArrayList<>();
  private final List<SqlNode> joined = new ArrayList<>();
  private final List<String> filterNames = new ArrayList<>();
  private final List<Integer> filterStreams = new ArrayList<>();
  private final List<SqlNode> conditions = new ArrayList<>();
  private final List<SqlNode> keys = new ArrayList<>();
  private final List<Integer> keyOwners = new ArrayList<>();
  private final Set<String> allTags = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private int timers;

  /** A part of the pattern, and the tags that its matches have. */
  private record Tagged(EventPattern pattern, List<PatternTag> tags) {}

  /**
   * Makes one for a single pattern.
   *
   * @param sources rewrites a stream's name under an alias of its own, and adds it to the scope
   * @param identities gives one text for all spellings of a stream's name
   */
  EventPatternRewriter(
      BiFunction<SqlIdentifier, FromScope, SqlNode> sources,
      Function<SqlIdentifier, String> identities,
      Function<FromScope, ExpressionRewriter> expressions) {
    this.sources = sources;
    this.identities = identities;
    this.expressions = expressions;
  }

  /** Also adds the result to the scope of the query around it. */
  SqlNode rewrite(SqlCall source, int id, String alias, FromScope scope) {
    SqlParserPos position = source.getParserPosition();
    PatternSyntax.filters(source)
        .forEach(
            filter ->
                PatternSyntax.tag(filter)
                    .filter(tag -> !allTags.add(tag))
                    .ifPresent(
                        tag -> {
                          throw SqlNodes.invalid(
                              filter, "the tag '" + tag + "' is given twice; rename one");
                        }));
    Tagged whole = needingInput(source.operand(0), List.of(), "a pattern");
    if (joined.isEmpty()) {
      throw SqlNodes.invalid(source, "a pattern must name a stream, whose time its timers follow");
    }
    PatternColumns columns = new PatternColumns(whole.tags, position);
    scope.add(
        new FromScope.Item(alias, null, FromRewriter.names(columns.selectList())),
        whole.tags.stream().map(PatternTag::type).toList());
    scope.addPattern(alias, columns);
    SqlSelect select =
        SqlNodes.selectAll(
            joined.stream().reduce((left, right) -> crossJoin(left, right, position)).orElseThrow(),
            position);
    select.setSelectList(columns.selectList());
    select.setWhere(
        new EventPatternDefinition(
                id,
                new EventPatternDefinition.Shape(
                    whole.pattern,
                    List.copyOf(filterNames),
                    List.copyOf(filterStreams),
                    List.copyOf(keyOwners)),
                position)
            .createCall(position, Stream.concat(conditions.stream(), keys.stream()).toList()));
    return select;
  }

  private static SqlNode crossJoin(SqlNode left, SqlNode right, SqlParserPos position) {
    return new SqlJoin(
        position,
        left,
        SqlLiteral.createBoolean(false, position),
        JoinType.CROSS.symbol(position),
        right,
        JoinConditionType.NONE.symbol(position),
        null);
  }

  /** The {@code earlier} tags are those that a match has when this part starts. */
  private Tagged part(SqlCall part, List<PatternTag> earlier) {
    EventPattern.Kind kind = PatternSyntax.kind(part);
    return switch (kind) {
      case FILTER -> filter(part, earlier);
      case INTERVAL ->
          new Tagged(
              timed(kind, List.of(), DataWindowCalls.period(part.operand(0), "timer:interval")),
              List.of());
      case WITHIN -> {
        Tagged guarded = part(part.operand(0), earlier);
        yield new Tagged(
            timed(
                kind,
                List.of(guarded.pattern),
                DataWindowCalls.period(part.operand(1), "timer:within")),
            guarded.tags);
      }
      case FOLLOWED_BY, AND, OR -> chain(part, earlier);
      case NOT, EVERY -> {
        Tagged operand = needingInput(part.operand(0), earlier, "what follows " + kind);
        yield new Tagged(EventPattern.of(kind, List.of(operand.pattern)), operand.tags);
      }
      case EVERY_DISTINCT -> everyDistinct(part, earlier);
      case REPEAT -> repeat(part, earlier);
    };
  }

  private Tagged needingInput(SqlCall part, List<PatternTag> earlier, String what) {
    Tagged tagged = part(part, earlier);
    if (tagged.pattern.startsTrue()) {
      throw SqlNodes.invalid(
          part,
          what
              + " must wait for something, but NOT is true from the start; write"
              + " timer:interval(...) AND NOT ...");
    }
    return tagged;
  }

  private EventPattern timed(EventPattern.Kind kind, List<EventPattern> operands, long millis) {
    return EventPattern.numbered(kind, operands, timers++, millis);
  }

  private Tagged chain(SqlCall chain, List<PatternTag> earlier) {
    EventPattern.Kind kind = PatternSyntax.kind(chain);
    List<EventPattern> operands = new ArrayList<>();
    List<PatternTag> tags = new ArrayList<>();
    for (SqlCall operand : PatternSyntax.parts(chain)) {
      Tagged next =
          part(operand, kind == EventPattern.Kind.FOLLOWED_BY ? both(earlier, tags) : earlier);
      operands.add(next.pattern);
      tags.addAll(next.tags);
    }
    return new Tagged(EventPattern.of(kind, List.copyOf(operands)), tags);
  }

  private Tagged everyDistinct(SqlCall every, List<PatternTag> earlier) {
    Tagged operand = needingInput(every.operand(0), earlier, "what follows EVERY-DISTINCT");
    List<SqlNode> written = new ArrayList<>(every.<SqlNodeList>operand(1));
    boolean expires =
        !written.isEmpty()
            && (Util.last(written) instanceof SqlNodeList
                || Util.last(written) instanceof SqlLiteral);
    long millis =
        expires
            ? DataWindowCalls.period(written.remove(written.size() - 1), "every-distinct")
            : EventPattern.UNBOUNDED;
    if (written.isEmpty() || written.stream().anyMatch(SqlNodeList.class::isInstance)) {
      throw SqlNodes.invalid(every, "write every-distinct(key, ... [, period])");
    }
    EventPattern pattern =
        timed(EventPattern.Kind.EVERY_DISTINCT, List.of(operand.pattern), millis);
    List<PatternTag> tags = both(earlier, operand.tags);
    ExpressionRewriter rewriter =
        expressions.apply(
            FromScope.resolvingBy(
                path ->
                    tagged(path, tags)
                        .orElseThrow(
                            () ->
                                SqlNodes.invalid(
                                    path,
                                    "a key of every-distinct reads the tags of its match, as in a.id, and '%s' is none"
                                        .formatted(path.names.get(0))))));
    for (SqlNode key : written) {
      keys.add(rewriter.rewrite(key));
      keyOwners.add(pattern.number());
    }
    return new Tagged(pattern, operand.tags);
  }

  private Tagged repeat(SqlCall repeat, List<PatternTag> earlier) {
    List<SqlCall> parts = PatternSyntax.parts(repeat);
    SqlNodeList bounds = repeat.operand(2);
    long least = bounds.isEmpty() ? 0 : bound(bounds.get(0), 0, 0);
    long most =
        bounds.isEmpty()
            ? EventPattern.UNBOUNDED
            : bound(Util.last(bounds), 1, EventPattern.UNBOUNDED);
    if (most < least) {
      throw SqlNodes.invalid(
          bounds, "the range [%d:%d] has its lower bound above its upper".formatted(least, most));
    }
    if (parts.size() == 1 && least != most) {
      throw SqlNodes.invalid(
          bounds, "a range needs UNTIL to end it; or write one number, as in [3]");
    }
    Tagged body = needingInput(parts.get(0), earlier, "what is repeated");
    List<EventPattern> operands = new ArrayList<>(List.of(body.pattern));
    List<PatternTag> tags = body.tags.stream().map(PatternTag::asRepeated).toList();
    if (parts.size() > 1) {
      Tagged until = needingInput(parts.get(1), earlier, "what follows UNTIL");
      operands.add(until.pattern);
      tags = both(tags, until.tags);
    }
    return new Tagged(
        new EventPattern(
            EventPattern.Kind.REPEAT,
            List.copyOf(operands),
            0,
            EventPattern.UNBOUNDED,
            least,
            most),
        tags);
  }

  private static long bound(@Nullable SqlNode written, long least, long otherwise) {
    return written == null
        ? otherwise
        : SqlLiterals.count(written, least, "the number of repetitions");
  }

  private Tagged filter(SqlCall filter, List<PatternTag> earlier) {
    SqlIdentifier name = filter.operand(0);
    String identity = identities.apply(name);
    if (!streamNames.contains(identity)) {
      streamNames.add(identity);
      streams.add(new FromScope());
      joined.add(sources.apply(name, Util.last(streams)));
    }
    int number = conditions.size();
    FromScope stream = streams.get(streamNames.indexOf(identity));
    Optional<String> tag = PatternSyntax.tag(filter);
    String label = SqlNodes.name(name);
    ExpressionRewriter rewriter =
        expressions.apply(
            stream.resolvingOwnBy(path -> tested(path, earlier, stream, tag.orElse(label), label)));
    List<SqlNode> tests = new ArrayList<>();
    for (SqlNode test : filter.<SqlNodeList>operand(1)) {
      if (test instanceof SqlNodeList) {
        throw SqlNodes.invalid(
            test,
            "a filter takes conditions; for a period, write WHERE timer:within(...) after it");
      }
      tests.add(requireNonNull(rewriter.condition(test)));
    }
    conditions.add(
        Objects.requireNonNullElse(
            SqlNodes.allOf(tests), SqlLiteral.createBoolean(true, name.getParserPosition())));
    filterNames.add(tag.map(own -> own + "=").orElse("") + label);
    filterStreams.add(streamNames.indexOf(identity));
    return new Tagged(
        EventPattern.numbered(EventPattern.Kind.FILTER, List.of(), number, EventPattern.UNBOUNDED),
        tag.map(own -> new PatternTag(own, number, stream, false)).stream().toList());
  }

  /** A name in a filter. A bare one is a column of its stream, if that is known to have it. */
  private SqlNode tested(
      SqlIdentifier path, List<PatternTag> earlier, FromScope stream, String own, String label) {
    String first = path.names.get(0);
    boolean isColumn = stream.items().get(0).declares(first);
    Optional<SqlNode> tagged =
        path.isSimple() && isColumn ? Optional.empty() : tagged(path, earlier);
    if (tagged.isPresent()) {
      return tagged.get();
    }
    boolean qualified =
        !path.isSimple()
            && (first.equalsIgnoreCase(own) || (first.equalsIgnoreCase(label) && !isColumn));
    if (!qualified && !isColumn && !path.isSimple() && allTags.contains(first)) {
      throw SqlNodes.invalid(
          path,
          "the tag '%s' has no event yet; a filter reads the tags before a -> that leads to it"
              .formatted(first));
    }
    int part = qualified ? 1 : 0;
    return FromScope.readFields(PatternTag.column(stream, path, part, label), path, part + 1);
  }

  private static Optional<SqlNode> tagged(SqlIdentifier path, List<PatternTag> tags) {
    return tags.stream()
        .filter(tag -> tag.name().equalsIgnoreCase(path.names.get(0)))
        .findFirst()
        .map(
            tag ->
                path.isSimple()
                    ? tag.whole(path.getParserPosition())
                    : FromScope.readFields(tag.field(path, 1), path, 2));
  }

  private static List<PatternTag> both(List<PatternTag> first, List<PatternTag> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
