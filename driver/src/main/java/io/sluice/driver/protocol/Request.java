package io.sluice.driver.protocol;

import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.listing.Listing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Call} asks for. Any may be answered by {@link Reply.Failure} or {@link
 * Reply.Pending}.
 */
public sealed interface Request {
  /** Answered by {@link Reply.Shape}. */
  record Describe(String sql) implements Request {}

  /**
   * Answered by {@link Reply.Opened} or {@link Reply.Counts}.
   *
   * @param maxRows 0 for no limit
   * @param timeoutMillis the result fails unless the query has ended by then; 0 for no limit
   */
  record Execute(String sql, List<Argument> arguments, long maxRows, long timeoutMillis)
      implements Request {}

  /** Answered by {@link Reply.Counts}. */
  record ExecuteBatch(String sql, List<List<Argument>> argumentLists) implements Request {}

  /** Answered by a {@link Reply.Shape} with the columns that {@link Append} must have. */
  record DescribeAppend(String stream) implements Request {}

  /** Answered by {@link Reply.Counts}. The frame starts at row 0, and its arrays are given away. */
  record Append(String stream, List<NamedType> columns, Frame frame) implements Request {}

  /**
   * Answered by {@link Reply.Page} once there is something new. The gateway forgets the rows and
   * warnings before the offsets.
   *
   * @param maxRows 0 asks only for warnings, and at once
   * @param midUpdate what the last page said; if true, the end of that update is news too
   */
  record Fetch(long offset, int maxRows, long warningOffset, boolean midUpdate) implements Request {
    public Fetch(long offset, int maxRows, long warningOffset) {
      this(offset, maxRows, warningOffset, false);
    }
  }

  /**
   * Answered by a {@link Reply.Page} with the whole listing. The names are JDBC's patterns, where
   * null matches all.
   *
   * @param name of a table or a function
   * @param tableTypes empty for all
   */
  record ListCatalog(
      Listing listing,
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String name,
      @Nullable String column,
      List<String> tableTypes)
      implements Request {
    public ListCatalog(Listing listing) {
      this(listing, null, null, null, null, List.of());
    }
  }

  /** Starts a query for a listener. Answered by {@link Reply.Opened}. */
  record Subscribe(String sql) implements Request {}

  /**
   * Goes on with a result that the gateway has lost. Answered by {@link Reply.Opened}. The new
   * result numbers its rows and warnings on from the offsets.
   *
   * @param query the {@link Execute} or {@link Subscribe} that first opened it
   * @param elapsedMillis the time since then, which counts towards its time limits
   */
  record Resume(
      Request query, ResumePoint after, long offset, long warningOffset, long elapsedMillis)
      implements Request {}

  /** Commits or rolls back. Answered by {@link Reply.Counts}. */
  record EndTransaction(boolean commit) implements Request {}
}
