package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SqlScriptTest {
  @Test
  void aSemicolonInQuotesOrACommentEndsNothing() {
    String script =
        """
        -- first; of two
        SELECT 'a;b', "c;d", `e;f` /* g;h */ FROM s;;
        /* only a comment; */
        SELECT 'it''s;' -- no end here;
        FROM t
        """;

    assertThat(SqlScript.split(script))
        .containsExactly(
            "SELECT 'a;b', \"c;d\", `e;f` /* g;h */ FROM s",
            "SELECT 'it''s;' -- no end here;\nFROM t");
  }
}
