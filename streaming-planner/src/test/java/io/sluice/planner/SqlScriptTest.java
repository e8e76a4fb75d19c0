package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SqlScriptTest {
  @Test
  void aStatementIsGivenWithItsLineOnceItIsComplete() {
    SqlScript script = new SqlScript();

    assertThat(script.add("/* a;\r\n b */ SELECT 'x;\r\n")).isEmpty();
    assertThat(script.isBetweenStatements()).isFalse();
    assertThat(script.add("y'; SELECT /*+ H */ 2\n"))
        .containsExactly(new SqlScript.Statement("SELECT 'x;\r\ny'", 2));
    assertThat(script.finish()).contains(new SqlScript.Statement("SELECT /*+ H */ 2", 3));
  }

  @Test
  void aCommentThatNeverClosesIsNotDropped() {
    assertThat(SqlScript.split("SELECT 1; /* oops; SELECT 2;")).containsExactly("SELECT 1", "/*");
  }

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
