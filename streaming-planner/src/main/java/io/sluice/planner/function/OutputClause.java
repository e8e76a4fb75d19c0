package io.sluice.planner.function;

import io.sluice.core.result.OutputRateSpec;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Esper's {@code output [all | first | last | snapshot] every ...}.
 *
 * @param amount a number of events if it {@code countsEvents}, and otherwise of milliseconds
 * @param sorted whether its SELECT has ORDER BY or LIMIT, which apply to each output
 */
public record OutputClause(
    OutputRateSpec.Mode mode,
    long amount,
    boolean countsEvents,
    boolean sorted,
    SqlParserPos position) {}
