package io.sluice.planner.analysis;

import io.sluice.planner.function.OutputClause;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/**
 * A query as relational algebra.
 *
 * @param aggregatesOutermost whether the topmost aggregate belongs to the outermost SELECT
 * @param distinctUpdates whether that SELECT has Esper's DISTINCT, which is not in the algebra
 */
public record Algebra(
    RelNode root,
    Optional<Long> stateTtl,
    Optional<Long> emitEvery,
    Optional<OutputClause> output,
    boolean aggregatesOutermost,
    boolean distinctUpdates) {}
