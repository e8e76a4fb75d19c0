package io.sluice.planner.function;

import io.sluice.core.window.Window;
import java.time.ZoneId;
import java.util.function.Function;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A window as a query spells it, whatever the spelling.
 *
 * @param id tells apart the windows of one query
 * @param inZone the window for the zone of the stream that it cuts
 * @param namesTime whether the bound operators' first operand is the time column that the query
 *     names; the operands after it are the partition of a session
 */
public record WindowDefinition(
    int id, Function<ZoneId, Window> inZone, boolean namesTime, SqlParserPos position) {}
