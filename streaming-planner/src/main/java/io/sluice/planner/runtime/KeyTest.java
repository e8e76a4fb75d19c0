package io.sluice.planner.runtime;

import java.io.Serializable;
import java.util.Set;

/**
 * Rows that a filter is sure to leave out, with no error: those whose column is NULL, or is of the
 * keys' class and none of them.
 *
 * @param keys at least one; all {@code String} or all {@code Long}
 */
public record KeyTest(int column, Set<Object> keys) implements Serializable {}
