package io.sluice.planner.function;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;

/**
 * What to write for each function of eKuiper's manual, and some of Esper's, that Sluice does not
 * have by that name.
 */
public final class Equivalents {
  /**
   * One function.
   *
   * @param call as that product has it
   * @param spelling an expression of the same arguments, or empty if there is none
   * @param remark what differs, or what else to do; may be empty
   */
  public record Entry(String call, String spelling, String remark) {
    public String name() {
      return call.substring(0, call.indexOf('('));
    }

    private String advice() {
      return spelling.isEmpty()
          ? remark
          : "for %s write %s%s".formatted(call, spelling, remark.isEmpty() ? "" : ", " + remark);
    }
  }

  private static final String TABLE =
      """
      array_cardinality(a) | COALESCE(CARDINALITY(ARRAY_COMPACT(a)), 0) |
      array_contains_any(a, b) | CARDINALITY(ARRAY_DISTINCT(ARRAY_CONCAT(a, b))) < CARDINALITY(ARRAY_DISTINCT(a)) + CARDINALITY(ARRAY_DISTINCT(b)) |
      array_create(x, n) | ARRAY[x, n] |
      array_except(a, b) | | UNNEST the first array, and keep the elements WHERE NOT ARRAY_CONTAINS(b, element)
      array_flatten(a) | JSON_PATH_QUERY(a, '$[*][*]') | if all its elements are arrays
      array_intersect(a, b) | | UNNEST the first array, and keep the elements WHERE ARRAY_CONTAINS(b, element)
      array_join(a, text) | ARRAY_TO_STRING(a, text) |
      array_last_position(a, x) | COALESCE(CARDINALITY(a) - NULLIF(ARRAY_POSITION(ARRAY_REVERSE(a), x), 0), -1) |
      array_map(text, a) | | UNNEST the array, and call the function on each element
      array_shuffle(a) | | UNNEST the array in a plain SELECT, and ORDER BY RAND()
      array_sort(a) | SORT_ARRAY(a) |
      array_union(a, b) | ARRAY_DISTINCT(ARRAY_CONCAT(a, b)) |
      compress(text, 'gzip') | | no function compresses; a plug-in can add one
      conv(text, 16, 10) | CAST(CONCAT('0x', text) AS BIGINT) | and for other bases a plug-in
      crc32(text) | | there are MD5, SHA1, SHA256 and SHA512; a plug-in can add others
      cur_date() | CURRENT_DATE |
      cur_time() | CURRENT_TIME |
      date_calc(t, '1h') | t + INTERVAL '1' HOUR |
      date_diff(t, u) | TIMESTAMPDIFF(DAY, t, u) | or another unit
      day(t) | DAYOFMONTH(t) |
      day_name(t) | DATE_FORMAT(t, 'EEEE') |
      day_of_month(t) | DAYOFMONTH(t) |
      day_of_week(t) | DAYOFWEEK(t) | in which Sunday is 1
      day_of_year(t) | DAYOFYEAR(t) |
      dec2hex(n) | | TO_HEX writes bytes in hex; for a number, a plug-in can add a function
      decode(text, 'base64') | FROM_BASE64(text) |
      decompress(text, 'gzip') | | no function decompresses; a plug-in can add one
      deduplicate(x, true) | COLLECT(DISTINCT x) | and for whole rows keep those whose ROW_NUMBER() OVER (PARTITION BY x ORDER BY rowtime) is 1
      delay(n, x) | | a query never sleeps; to get fewer rows, use the hint EMIT_EVERY
      element_at(a, n) | a[n + 1] | and from the end a[CARDINALITY(a) + n + 1]
      encode(text, 'base64') | TO_BASE64(text) |
      endswith(text, part) | ENDS_WITH(text, part) |
      event_time() | UNIX_MILLIS(rowtime) |
      format(x, 2) | CAST(CAST(ROUND(x, 2) AS DECIMAL(38, 2)) AS STRING) | which knows no locale
      from_days(n) | CAST(TIMESTAMPADD(DAY, n - 1, TIMESTAMP_SECONDS(0)) AS DATE) |
      from_unix_time(n) | TIMESTAMP_SECONDS(n) |
      get_keyed_state(text, 'bigint', 0) | | keep the state in a table, and JOIN that
      hex2dec(text) | CAST(CONCAT('0x', REPLACE(text, '0x', '')) AS BIGINT) |
      indexof(text, part) | STRPOS(text, part) - 1 |
      isnull(x) | x IS NULL |
      last_agg_hit_count() | ROW_NUMBER() OVER (ORDER BY rowtime) - 1 | in a query around the one that aggregates
      last_agg_hit_time() | LAG(UNIX_MILLIS(rowtime), 1, 0) OVER (ORDER BY rowtime) | in a query around the one that aggregates
      last_hit_count() | ROW_NUMBER() OVER (ORDER BY rowtime) - 1 | in the select list
      last_hit_time() | LAG(UNIX_MILLIS(rowtime), 1, 0) OVER (ORDER BY rowtime) | in the select list
      local_time() | NOW() |
      local_timestamp() | NOW() |
      microsecond(t) | MOD(EXTRACT(MILLISECOND FROM t), 1000) * 1000 |
      month_name(t) | DATE_FORMAT(t, 'MMMM') |
      mqtt(topic) | meta(topic) |
      newuuid() | UUID() |
      numbytes(text) | OCTET_LENGTH(CAST(text AS BYTEA)) |
      percentile(x, 0.9) | APPROX_PERCENTILE(x, 0.9) | or for an exact one PERCENTILE_CONT
      regexp_substring(text, part) | REGEXP_EXTRACT(text, part, 0) |
      rule_id() | | write the name of the standing query as a literal
      rule_start() | UNIX_MILLIS(FIRST_VALUE(rowtime) OVER (ORDER BY rowtime)) | which is the time of the first event
      sha384(text) | | there are MD5, SHA1, SHA256 and SHA512; a plug-in can add others
      split_value(text, part, n) | SPLIT_INDEX(text, part, n) |
      startswith(text, part) | STARTS_WITH(text, part) |
      to_seconds(t) | UNIX_SECONDS(t) |
      trunc(x, 2) | TRUNCATE(x, 2) |
      tstamp() | UNIX_MILLIS(NOW()) |
      prevcount(x) | COUNT(*) |
      prevtail(x) | FIRST_VALUE(x) |
      prevwindow(x) | ARRAY_REVERSE(COLLECT(x)) | which skips NULL
      changed_cols('', true, x) | | it gives several columns, so it must be a whole item of a select list; elsewhere write changed_col or had_changed
      generate_series(1, n) | | it gives rows, so it stands in FROM; SEQUENCE(1, n) gives an array
      """;

  private Equivalents() {}

  public static List<Entry> all() {
    return TABLE
        .lines()
        .map(Splitter.on('|').trimResults()::splitToList)
        .map(cells -> new Entry(cells.get(0), cells.get(1), cells.get(2)))
        .toList();
  }

  static Optional<String> advice(String name) {
    return all().stream()
        .filter(entry -> entry.name().equalsIgnoreCase(name))
        .findFirst()
        .map(Entry::advice);
  }
}
