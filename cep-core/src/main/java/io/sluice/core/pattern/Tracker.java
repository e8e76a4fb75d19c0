package io.sluice.core.pattern;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Keeps the values of some terms up to date as a match grows, so that none is ever rescanned. */
final class Tracker {
  private static final long NO_ROW = -1;
  private static final int VARIABLE_BITS = 16;
  private static final long BYTES_PER_SUMMARY = 40;

  /** What the terms need to know of the rows of one match. */
  static final class Summary {
    /** For each navigation, the rows that it reads or may come to read, with their variables. */
    final long[] marks;

    /** The group in which its aggregates are kept. */
    final int group;

    private Summary(long[] marks, int group) {
      this.marks = marks;
      this.group = group;
    }
  }

  /** A navigation, whose marks begin at {@code from}. */
  private record Marked(Term.Navigation term, BitSet variables, int from) {}

  private record Total(
      Term.Aggregate term, BitSet variables, Evaluation arguments, Aggregates groups) {}

  /** That of no rows. It must be copied before rows are added. */
  final Summary empty;

  private final Workspace workspace;
  private final List<Term> terms;
  private final List<Marked> navigations = new ArrayList<>();
  private final List<Total> totals = new ArrayList<>();

  /** For each term, its place in one of those two lists. */
  private final int[] places;

  private final SlotPool groups = new SlotPool();
  private final KeyTable noKeys = new KeyTable(List.of());
  private int summaries;

  Tracker(List<Term> terms, Workspace workspace) {
    this.workspace = workspace;
    this.terms = terms;
    places = new int[terms.size()];
    int width = 0;
    for (int i = 0; i < places.length; i++) {
      if (terms.get(i) instanceof Term.Navigation term) {
        places[i] = navigations.size();
        navigations.add(new Marked(term, bits(term.variables()), width));
        width += term.offset() + 1;
      } else if (terms.get(i) instanceof Term.Aggregate term) {
        places[i] = totals.size();
        totals.add(
            new Total(
                term,
                bits(term.variables()),
                new Evaluation(term.arguments(), workspace),
                new Aggregates(
                    List.of(term.call()), term.arguments().outputs(), workspace.context)));
      }
    }
    empty = new Summary(RowArrays.repeat(NO_ROW, width), newGroup());
  }

  boolean hasAggregates() {
    return !totals.isEmpty();
  }

  /** The copy must be released. */
  Summary copy(Summary summary) {
    if (tracksNothing()) {
      return empty;
    }
    summaries++;
    Summary copy = new Summary(summary.marks.clone(), newGroup());
    if (summary.group != empty.group) {
      for (Total total : totals) {
        total.groups.merge(copy.group, total.groups, summary.group);
      }
    }
    return copy;
  }

  void release(Summary summary) {
    if (summary.group != empty.group) {
      summaries--;
      for (Total total : totals) {
        total.groups.clear(summary.group);
      }
      groups.release(summary.group);
    }
  }

  /** Adds the match's next row. Returns false after a row error. */
  boolean add(Summary summary, Partition partition, long row, int variable) {
    for (int i = 0; i < navigations.size(); i++) {
      Marked marked = navigations.get(i);
      if (marked.variables.get(variable)) {
        mark(summary.marks, marked, (row << VARIABLE_BITS) | variable);
      }
    }
    for (int i = 0; i < totals.size(); i++) {
      Total total = totals.get(i);
      if (total.variables.get(variable)
          && !accumulate(total, summary.group, partition.slot(row), variable)) {
        return false;
      }
    }
    return true;
  }

  /** Sets a term's value at the current row in the target. Returns false after a row error. */
  boolean value(
      int index,
      Summary summary,
      Partition partition,
      long row,
      int variable,
      OutputBuffer target,
      int column) {
    Term term = terms.get(index);
    int targetRow = target.nextRow();
    ColumnBuilder values = target.column(column);
    if (term instanceof Term.Current current) {
      workspace.copy(partition.slot(row), variable, current.column(), values, targetRow);
    } else if (term instanceof Term.Navigation navigation) {
      long mark = summary.marks[navigations.get(places[index]).from + navigation.offset()];
      if (mark == NO_ROW) {
        values.setNull(targetRow);
      } else {
        int marked = (int) mark & ((1 << VARIABLE_BITS) - 1);
        workspace.copy(
            partition.slot(mark >> VARIABLE_BITS), marked, navigation.column(), values, targetRow);
      }
    } else if (term instanceof Term.MatchNumber) {
      values.setLong(targetRow, partition.matchCount);
    } else {
      return totals.get(places[index]).groups.results(summary.group, noKeys, target, column);
    }
    return true;
  }

  long bytes() {
    long bytes = summaries * (BYTES_PER_SUMMARY + (long) Long.BYTES * empty.marks.length);
    for (Total total : totals) {
      bytes += total.groups.bytes(summaries);
    }
    return bytes;
  }

  void write(Summary summary, StateWriter state) {
    state.writeBoolean(summary.group != empty.group);
    if (summary.group != empty.group) {
      Arrays.stream(summary.marks).forEach(state::writeLong);
      totals.forEach(total -> total.groups.write(summary.group, state));
    }
  }

  Summary read(StateReader state) {
    if (!state.readBoolean()) {
      return empty;
    }
    Summary summary = copy(empty);
    Arrays.setAll(summary.marks, unused -> state.readLong());
    totals.forEach(total -> total.groups.read(summary.group, state));
    return summary;
  }

  private boolean tracksNothing() {
    return navigations.isEmpty() && totals.isEmpty();
  }

  private int newGroup() {
    int group = groups.take();
    for (Total total : totals) {
      total.groups.reserve(group);
    }
    return group;
  }

  /** The marks are the first rows in order, or the last rows from the latest back. */
  private static void mark(long[] marks, Marked marked, long mark) {
    int offset = marked.term.offset();
    if (!marked.term.fromFirst()) {
      System.arraycopy(marks, marked.from, marks, marked.from + 1, offset);
      marks[marked.from] = mark;
    } else if (marks[marked.from + offset] == NO_ROW) {
      int free = marked.from;
      while (marks[free] != NO_ROW) {
        free++;
      }
      marks[free] = mark;
    }
  }

  private boolean accumulate(Total total, int group, int slot, int variable) {
    OutputBuffer inputs = total.arguments.terms;
    int row = inputs.nextRow();
    List<Term> read = total.term.arguments().terms();
    for (int i = 0; i < read.size(); i++) {
      workspace.copy(slot, variable, ((Term.Current) read.get(i)).column(), inputs.column(i), row);
    }
    if (!total.arguments.run(slot)) {
      return false;
    }
    total.groups.add(group, total.arguments.results(), 0);
    return true;
  }

  private static BitSet bits(List<Integer> variables) {
    BitSet bits = new BitSet();
    variables.forEach(bits::set);
    return bits;
  }
}
