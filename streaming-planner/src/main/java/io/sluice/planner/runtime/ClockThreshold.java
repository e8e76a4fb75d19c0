package io.sluice.planner.runtime;

import java.io.Serializable;

/**
 * A comparison of a row with the time that is false up to some moment and true from then on. That
 * moment is searched for, so it follows from the very code that the filter runs.
 *
 * @param program computes the comparison, from the row's columns and then the time
 * @param wavers whether it adds months to the time. Up to four days then fall on a month's last, so
 *     the moment may come again on each, and be taken back in between.
 */
public record ClockThreshold(ProgramSource program, boolean wavers) implements Serializable {}
