package io.sluice.planner.runtime;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.Serializable;
import java.util.List;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.commons.compiler.InternalCompilerException;
import org.codehaus.janino.ClassBodyEvaluator;

/** The Java text of a {@link RowProgram}'s class body, and the constants that it refers to. */
public record ProgramSource(String classBody, List<Object> constants) implements Serializable {
  /** A dashboard repeats its queries, and a subquery starts its operators anew for each row. */
  private static final Cache<String, Class<?>> COMPILED =
      CacheBuilder.newBuilder().maximumSize(1024).build();

  /** No text this short comes near to 64 KB of bytecode. */
  private static final int SURELY_FITTING_LENGTH = 16_000;

  RowProgram compile(List<Object> runValues) {
    try {
      Class<?> compiled = COMPILED.getIfPresent(classBody);
      if (compiled == null) {
        ClassBodyEvaluator compiler = new ClassBodyEvaluator();
        compiler.setParentClassLoader(RowProgram.class.getClassLoader());
        compiler.setExtendedClass(RowProgram.class);
        compiler.cook(classBody);
        compiled = compiler.getClazz();
        COMPILED.put(classBody, compiled);
      }
      RowProgram program = (RowProgram) compiled.getConstructor().newInstance();
      program.constants = constants.toArray();
      for (int i = 0; i < program.constants.length; i++) {
        Object constant = program.constants[i];
        program.constants[i] =
            constant instanceof PerProgram own
                ? own.create()
                : RunValue.resolve(constant, runValues);
      }
      return program;
    } catch (CompileException | ReflectiveOperationException | RuntimeException e) {
      throw isTooLarge(e)
          ? new SluiceException(
              ErrorCode.LIMIT_EXCEEDED,
              "The expressions of one SELECT are too large to compile; split them over subqueries",
              e)
          : new SluiceException(
              ErrorCode.UNSUPPORTED_QUERY,
              "An expression cannot be compiled for the types of its arguments; add a CAST",
              e);
    }
  }

  /** Janino reports a method beyond the JVM's 64 KB with the same type as a fault of its own. */
  private boolean isTooLarge(Throwable error) {
    return classBody.length() > SURELY_FITTING_LENGTH
        && Throwables.getRootCause(error) instanceof InternalCompilerException;
  }
}
