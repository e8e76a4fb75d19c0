package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import java.util.List;

/**
 * How a function is called. ANY stands where the type is not always the same.
 *
 * @param required how many of the parameters must be given
 * @param variadic whether the last parameter may be repeated
 */
public record FunctionDescription(
    String name,
    boolean aggregate,
    List<DataType> parameters,
    int required,
    boolean variadic,
    DataType result) {}
