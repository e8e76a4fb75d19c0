package io.sluice.benchmarks.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the rows of random subqueries and unidirectional joins with those of the real Esper. */
class EsperSubqueriesTest {
  private static final String SEEDS = "io.sluice.benchmarks.engine.EsperPatternsTest#seeds";

  @ParameterizedTest
  @MethodSource(SEEDS)
  void subqueriesGiveTheRowsOfEsper(long seed) throws Exception {
    compare(seed, 40, RandomQuery::withSubqueries);
  }

  @ParameterizedTest
  @MethodSource(SEEDS)
  void unidirectionalJoinsGiveTheRowsOfEsper(long seed) throws Exception {
    compare(seed, 12, RandomQuery::unidirectionalJoin);
  }

  private static void compare(long seed, int count, Function<RandomQuery, String> kind)
      throws Exception {
    Random random = new Random(seed);
    EsperPatternsTest.compare(
        Stream.generate(() -> kind.apply(new RandomQuery(random))).limit(count).toList(),
        random,
        false);
  }

  /** A query that lacks its SELECT, on the events {@code a} of S0. */
  private record RandomQuery(Random random) {
    String withSubqueries() {
      List<String> columns = new ArrayList<>(List.of("a.id as id"));
      for (int left = random.nextInt(3); left > 0; left--) {
        columns.add((random.nextBoolean() ? value() : test()) + " as c" + left);
      }
      String where =
          columns.size() > 1 && random.nextBoolean()
              ? ""
              : " where " + pick(test(), "not " + test(), test() + pick(" and ", " or ") + test());
      return "%s from S0%s as a%s"
          .formatted(String.join(", ", columns), pick("", "", "(v > 0)", "#length(3)"), where);
    }

    String unidirectionalJoin() {
      String events = "S0" + pick("", "(v > 0)") + " as a unidirectional";
      String other = source("b");
      String columns = "a.id as x, b.id as y";
      String where = pick("", "", " where a.v <> b.v", " where b.v is null or b.v < 2");
      return pick(
          "%s from %s, %s%s".formatted(columns, events, other, correlation()),
          "%s from %s, %s%s".formatted(columns, other, events, correlation()),
          "%s from %s %s join %s on a.k = b.k%s"
              .formatted(columns, events, joinType(), other, where),
          "%s from %s %s join %s on a.k = b.k%s"
              .formatted(columns, other, joinType(), events, where),
          "%s, c.id as z from %s, %s, %s where a.k = b.k and b.v = c.v"
              .formatted(columns, other, events, source("c")));
    }

    private String joinType() {
      return pick("inner", "left outer", "right outer", "full outer");
    }

    private String value() {
      String item =
          pick(
              "b.id",
              "b.v + a.v",
              "count(*)",
              "count(%s)".formatted(number("b")),
              "count(distinct b.v)",
              "sum(%s)".formatted(number("b")),
              "min(b.id)",
              "max(%s)".formatted(number("b")),
              "avg(b.v)");
      return subquery(item);
    }

    private String test() {
      String tested = number("a");
      String order = pick("<", "<=", ">", ">=");
      return "(%s)"
          .formatted(
              pick(
                  "exists " + subquery("*"),
                  "not exists " + subquery("*"),
                  tested + " in " + subquery(number("b")),
                  tested + " not in " + subquery(number("b")),
                  "a.v %s %s".formatted(order, value()),
                  "%s %s all %s".formatted(tested, order, subquery(number("b"))),
                  // Where a NULL is among values that all fail, Esper's ANY is FALSE and SQL's is
                  // NULL.
                  "%s %s any %s".formatted(tested, order, subquery("b.v"))));
    }

    private String subquery(String item) {
      return "(select %s from %s%s)".formatted(item, source("b"), correlation());
    }

    private String correlation() {
      return pick(
          "",
          " where b.v > 1",
          " where b.k = a.k",
          " where a.k = b.k and b.v = a.v",
          " where b.k = a.k and b.v < a.v",
          " where b.k = a.k and a.v > 0",
          " where b.v > a.v or b.k = 0");
    }

    private String source(String alias) {
      String window =
          pick(
              "length(" + random.nextInt(1, 6) + ")",
              "time(" + 5 * random.nextInt(2, 20) + " msec)",
              "lastevent",
              "unique(k)",
              "firstunique(k)",
              "groupwin(k)#length(2)",
              "unique(v)#time(80 msec)",
              "length_batch(3)",
              "sort(3, id desc)",
              "keepall");
      return "%s%s#%s as %s"
          .formatted(pick("S1", "S1", "S0"), pick("", "", "(v < 3)"), window, alias);
    }

    /** One that is sometimes NULL. */
    private String number(String alias) {
      return pick("%s.v", "%s.k", "(case when %1$s.v > 0 then %1$s.v end)").formatted(alias);
    }

    private String pick(String... choices) {
      return choices[random.nextInt(choices.length)];
    }
  }
}
