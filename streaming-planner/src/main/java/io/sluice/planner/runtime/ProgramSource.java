package io.sluice.planner.runtime;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The Java text of a {@link RowProgram}'s class body, and the constants that it refers to. */
public record ProgramSource(String classBody, List<Object> constants) implements Serializable {
  /** A dashboard repeats its queries, and a subquery starts its operators anew for each row. */
  private static final Cache<String, Supplier<RowProgram>> COMPILED =
      CacheBuilder.newBuilder().maximumSize(1024).build();

  RowProgram compile(List<Object> runValues) {
    return compile(runValues, new HashMap<>());
  }

  /** Programs that are given the same {@code objects} share them. */
  RowProgram compile(List<Object> runValues, Map<PerProgram, Object> objects) {
    Supplier<RowProgram> compiled = COMPILED.getIfPresent(classBody);
    if (compiled == null) {
      compiled = ClassCompiler.compile(RowProgram.class, classBody);
      COMPILED.put(classBody, compiled);
    }
    RowProgram program = compiled.get();
    program.constants = constants.toArray();
    for (int i = 0; i < program.constants.length; i++) {
      Object constant = program.constants[i];
      program.constants[i] =
          constant instanceof PerProgram own
              ? objects.computeIfAbsent(own, PerProgram::create)
              : RunValue.resolve(constant, runValues);
    }
    return program;
  }
}
