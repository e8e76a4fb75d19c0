package io.sluice.core.pattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tests rows against the variables' conditions. One that reads only the current row is computed for
 * a whole batch at once; its failure on a row counts only if an attempt comes to ask.
 */
final class Conditions {
  private static final ColumnBuilder[] NO_OUTPUTS = {};

  /** Follows the terms that the other conditions read. */
  final Tracker tracker;

  private final Workspace workspace;
  private final @Nullable OfRow[] ofRow;
  private final @Nullable OfMatch[] ofMatch;

  private static final class OfRow {
    final int[] columns;
    final Program.Loop loop;
    final Map<Integer, String> failures = new HashMap<>();
    boolean[] passes = {};

    OfRow(Formula formula) {
      columns = formula.terms().stream().mapToInt(term -> ((Term.Current) term).column()).toArray();
      loop = formula.program().load();
    }

    void compute(Column[] input, int size, int[] selected) {
      Column[] read = new Column[columns.length];
      Arrays.setAll(read, i -> input[columns[i]]);
      failures.clear();
      passes = new boolean[size];
      int count = loop.run(read, size, NO_OUTPUTS, selected, failures::put);
      for (int i = 0; i < count; i++) {
        passes[selected[i]] = true;
      }
    }

    @Nullable String failure(int batchRow) {
      return failures.isEmpty() ? null : failures.get(batchRow);
    }
  }

  /** The terms are given by their places in the tracker. */
  private static final class OfMatch {
    final Evaluation evaluation;
    final int[] terms;
    final @Nullable NumberTerms numbers;

    OfMatch(Formula formula, List<Term> tracked, Tracker tracker, Workspace workspace) {
      evaluation = new Evaluation(formula, workspace);
      terms = formula.terms().stream().mapToInt(tracked::indexOf).toArray();
      numbers = NumberTerms.of(terms, tracker, workspace.format, evaluation.withoutNulls);
    }
  }

  Conditions(Workspace workspace) {
    this.workspace = workspace;
    List<PatternSpec.Variable> variables = workspace.spec.variables();
    ofRow = new OfRow[variables.size()];
    ofMatch = new OfMatch[variables.size()];
    List<Term> tracked = workspace.spec.trackedTerms();
    tracker = new Tracker(tracked, workspace);
    for (int variable = 0; variable < variables.size(); variable++) {
      Formula condition = variables.get(variable).condition();
      if (condition != null && condition.readsOnlyCurrentColumns()) {
        ofRow[variable] = new OfRow(condition);
      } else if (condition != null) {
        ofMatch[variable] = new OfMatch(condition, tracked, tracker, workspace);
      }
    }
  }

  /** Called before the rows of a batch are tested. */
  void prepare(Column[] input, int size) {
    int[] selected = new int[size];
    for (OfRow condition : ofRow) {
      if (condition != null) {
        condition.compute(input, size, selected);
      }
    }
  }

  boolean readsOnlyRow(int variable) {
    return ofRow[variable] != null;
  }

  /** Whether the row fails the condition whatever came before it, and with no error. */
  boolean rulesOut(int variable, int batchRow) {
    OfRow condition = ofRow[variable];
    return condition != null && !condition.passes[batchRow] && condition.failure(batchRow) == null;
  }

  /** The summary with the row matched to the variable, or null if the condition is not true. */
  Tracker.@Nullable Summary take(
      Tracker.Summary before, int variable, Partition partition, long row, int batchRow) {
    if (ofRow[variable] != null && !ask(variable, tracker.empty, partition, row, batchRow)) {
      return null;
    }
    Tracker.Summary after = tracker.copy(before);
    if (tracker.add(after, partition, row, variable)
        && (ofMatch[variable] == null || ask(variable, after, partition, row, batchRow))) {
      return after;
    }
    tracker.release(after);
    return null;
  }

  private boolean ask(
      int variable, Tracker.Summary summary, Partition partition, long row, int batchRow) {
    boolean holds = holds(variable, summary, partition, row, batchRow);
    if (workspace.trace.isOn()) {
      Question question = new Question.Meets(variable, summary);
      if (!readsOnlyRow(variable) || !workspace.trace.hasAsked(question)) {
        workspace.trace.asked(question, holds);
      }
    }
    return holds;
  }

  /** Tests the condition that a variable has, given the summary that includes the row. */
  boolean holds(
      int variable, Tracker.Summary summary, Partition partition, long row, int batchRow) {
    OfRow known = ofRow[variable];
    if (known != null) {
      String failure = known.failure(batchRow);
      if (failure != null) {
        workspace.report(partition, row, failure);
      }
      return known.passes[batchRow];
    }
    OfMatch condition = requireNonNull(ofMatch[variable]);
    if (condition.numbers != null && condition.numbers.set(summary, partition, row)) {
      return condition.evaluation.run(condition.evaluation.withoutNulls, partition, row);
    }
    ColumnBuilder[] inputs = condition.evaluation.terms;
    for (int i = 0; i < condition.terms.length; i++) {
      if (!tracker.value(condition.terms[i], summary, partition, row, variable, inputs, i, 0)) {
        return false;
      }
    }
    return condition.evaluation.run(partition, row);
  }
}
