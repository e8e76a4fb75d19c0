package io.sluice.planner.runtime;

import com.google.common.base.Throwables;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.Serializable;
import java.util.List;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassBodyEvaluator;

/** The Java text of a {@link RowProgram}'s class body, and the constants that it refers to. */
public record ProgramSource(String classBody, List<Object> constants) implements Serializable {
  RowProgram compile() {
    ClassBodyEvaluator compiler = new ClassBodyEvaluator();
    compiler.setParentClassLoader(RowProgram.class.getClassLoader());
    compiler.setExtendedClass(RowProgram.class);
    try {
      compiler.cook(classBody);
      RowProgram program = (RowProgram) compiler.getClazz().getConstructor().newInstance();
      program.constants = constants.toArray();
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

  private static boolean isTooLarge(Throwable error) {
    return Throwables.getCausalChain(error).stream()
        .anyMatch(cause -> String.valueOf(cause.getMessage()).contains("grows beyond"));
  }
}
