package io.sluice.planner.finite;

import java.util.List;

/** An aggregate that picks its result from the sorted values of its first argument. */
interface OrderStatistic {
  boolean isDescending();

  /** False for a value that is a row error. */
  boolean takes(Object value);

  /** Given the arguments of a group's rows, in order, those of one row that has the same result. */
  List<?> summary(List<List<?>> sorted);
}
