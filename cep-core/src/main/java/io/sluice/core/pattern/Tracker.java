package io.sluice.core.pattern;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the values of some terms up to date as a match grows, so that none is ever rescanned. */
final class Tracker {
  private static final long NO_ROW = Attempt.NO_ROW;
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

    /** The same summary where the row with the given number has become row 0. */
    Summary from(long origin) {
      if (!hasMarks()) {
        return this;
      }
      long[] moved = new long[marks.length];
      Arrays.setAll(moved, i -> marks[i] == NO_ROW ? NO_ROW : marks[i] - (origin << VARIABLE_BITS));
      return new Summary(moved, group);
    }

    /** Without its aggregates, which the tracker measures. */
    long bytes() {
      return BYTES_PER_SUMMARY + (long) Long.BYTES * marks.length;
    }

    private boolean hasMarks() {
      return Arrays.stream(marks).anyMatch(mark -> mark != NO_ROW);
    }
  }

  /** A navigation, whose marks begin at {@code from}. */
  private record Marked(Term.Navigation term, BitSet variables, int from) {}

  /** A term that is a column of the row in this one of the marks, or of the current row. */
  record Cell(int mark, int column) {
    static final int CURRENT_ROW = -1;

    /** The row that it reads, or {@link Attempt#NO_ROW}. */
    long row(Summary summary, long current) {
      return mark == CURRENT_ROW ? current : summary.marks[mark] >> VARIABLE_BITS;
    }
  }

  private record Total(
      Term.Aggregate term, BitSet variables, Evaluation arguments, Aggregates groups) {}

  /** That of no rows. It must be copied before rows are added. */
  final Summary empty;

  private final Workspace workspace;
  private final List<Marked> navigations = new ArrayList<>();
  private final List<Total> totals = new ArrayList<>();

  /** For each term, what it is, if either. */
  private final @Nullable Cell[] cells;

  private final @Nullable Total[] totalsByTerm;

  private final SlotPool groups = new SlotPool();
  private final KeyTable noKeys = new KeyTable(List.of());
  private int summaries;

  Tracker(List<Term> terms, Workspace workspace) {
    this.workspace = workspace;
    cells = new Cell[terms.size()];
    totalsByTerm = new Total[terms.size()];
    int width = 0;
    for (int i = 0; i < cells.length; i++) {
      if (terms.get(i) instanceof Term.Current term) {
        cells[i] = new Cell(Cell.CURRENT_ROW, term.column());
      } else if (terms.get(i) instanceof Term.Navigation term) {
        cells[i] = new Cell(width + term.offset(), term.column());
        navigations.add(new Marked(term, bits(term.variables()), width));
        width += term.offset() + 1;
      } else if (terms.get(i) instanceof Term.Aggregate term) {
        totals.add(
            new Total(
                term,
                bits(term.variables()),
                new Evaluation(term.arguments(), workspace),
                new Aggregates(
                    List.of(term.call()), term.arguments().outputs(), workspace.context)));
        totalsByTerm[i] = totals.get(totals.size() - 1);
      }
    }
    empty = new Summary(RowArrays.repeat(NO_ROW, width), newGroup());
  }

  /** Null if the term is no column of a row. */
  @Nullable Cell cell(int index) {
    return cells[index];
  }

  boolean hasAggregates() {
    return !totals.isEmpty();
  }

  /** The copy must be released. */
  Summary copy(Summary summary) {
    if (tracksNothing()) {
      return empty;
    }
    if (!hasAggregates()) {
      return new Summary(summary.marks.clone(), empty.group);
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
          && !accumulate(total, summary.group, partition, row, variable)) {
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
      ColumnBuilder[] targets,
      int column,
      int targetRow) {
    Cell cell = cells[index];
    ColumnBuilder values = targets[column];
    if (cell == null) {
      Total total = totalsByTerm[index];
      if (total != null) {
        return total.groups.results(summary.group, noKeys, targets, column, targetRow);
      }
      values.setLong(targetRow, partition.matchCount);
      return true;
    }
    long readRow = row;
    int readVariable = variable;
    if (cell.mark != Cell.CURRENT_ROW) {
      long mark = summary.marks[cell.mark];
      if (mark == NO_ROW) {
        values.setNull(targetRow);
        return true;
      }
      readRow = mark >> VARIABLE_BITS;
      readVariable = (int) mark & ((1 << VARIABLE_BITS) - 1);
    }
    workspace.copy(partition, readRow, readVariable, cell.column, values, targetRow);
    return true;
  }

  long bytes() {
    long bytes = 0;
    for (Total total : totals) {
      bytes += total.groups.bytes(summaries);
    }
    return bytes;
  }

  void write(Summary summary, StateWriter state) {
    boolean tracked = summary.group != empty.group || summary.hasMarks();
    state.writeBoolean(tracked);
    if (tracked) {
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
      for (int i = marked.from + offset; i > marked.from; i--) {
        marks[i] = marks[i - 1];
      }
      marks[marked.from] = mark;
    } else if (marks[marked.from + offset] == NO_ROW) {
      int free = marked.from;
      while (marks[free] != NO_ROW) {
        free++;
      }
      marks[free] = mark;
    }
  }

  private boolean accumulate(Total total, int group, Partition partition, long row, int variable) {
    ColumnBuilder[] inputs = total.arguments.terms;
    List<Term> read = total.term.arguments().terms();
    for (int i = 0; i < read.size(); i++) {
      workspace.copy(partition, row, variable, ((Term.Current) read.get(i)).column(), inputs[i], 0);
    }
    if (!total.arguments.run(partition, row)) {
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
