package io.sluice.core.pattern;

/** Something that a step needs to know of the values in a partition's rows. */
sealed interface Question {
  /** Whether the new row meets the variable's condition, given the summary that includes it. */
  record Meets(int variable, Tracker.Summary summary) implements Question {}

  /** Whether WITHIN ends the attempts that start at these two rows at the same time. */
  record ExpireTogether(long start, long laterStart) implements Question {}
}
