package io.sluice.planner.catalog;

import java.util.List;

/** The streams that a query can name. */
public interface StreamCatalog {
  /** The stream of a possibly qualified name; throws {@code OBJECT_NOT_FOUND} if there is none. */
  StreamSchema require(List<String> name);
}
