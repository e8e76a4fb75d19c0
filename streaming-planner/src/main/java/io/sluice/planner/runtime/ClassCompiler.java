package io.sluice.planner.runtime;

import com.google.common.base.Throwables;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.lang.reflect.Constructor;
import java.util.function.Supplier;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.commons.compiler.InternalCompilerException;
import org.codehaus.janino.ClassBodyEvaluator;

/** Compiles the body of a generated class with Janino. */
public final class ClassCompiler {
  /** No text this short comes near to 64 KB of bytecode. */
  private static final int SURELY_FITTING_LENGTH = 16_000;

  private ClassCompiler() {}

  /** Gives what makes instances of the class, which extends {@code base}. */
  public static <T> Supplier<T> compile(Class<T> base, String body) {
    try {
      ClassBodyEvaluator compiler = new ClassBodyEvaluator();
      compiler.setParentClassLoader(base.getClassLoader());
      compiler.setExtendedClass(base);
      compiler.cook(body);
      Constructor<? extends T> constructor = compiler.getClazz().asSubclass(base).getConstructor();
      // The first instance runs the static initializers, in which Calcite computes constants.
      var unused = constructor.newInstance();
      return () -> instantiate(constructor);
    } catch (CompileException | ReflectiveOperationException | RuntimeException e) {
      // Janino reports a method beyond the JVM's 64 KB with the same type as a fault of its own.
      throw body.length() > SURELY_FITTING_LENGTH
              && Throwables.getRootCause(e) instanceof InternalCompilerException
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

  private static <T> T instantiate(Constructor<T> constructor) {
    try {
      return constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
