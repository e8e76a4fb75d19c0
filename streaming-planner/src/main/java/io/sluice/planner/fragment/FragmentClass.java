package io.sluice.planner.fragment;

import com.google.common.primitives.Ints;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.List;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassBodyEvaluator;
import org.jspecify.annotations.Nullable;

/** The code of all fragments that differ only in their columns and constants. */
public final class FragmentClass implements Serializable {
  private static final long serialVersionUID = 1;

  /** What generated classes extend. */
  public abstract static class Generated extends Fragment {
    protected int[] columns = {};
    protected Object[] constants = {};
  }

  /** One use of the code. */
  public record Use(FragmentClass code, List<Integer> columns, List<Integer> constants)
      implements FragmentSpec {
    @Override
    public Fragment load(Object[] all) {
      Generated fragment = code.newInstance();
      fragment.columns = Ints.toArray(columns);
      fragment.constants = constants.stream().map(index -> all[index]).toArray();
      return fragment;
    }
  }

  private final String classBody;
  private transient volatile @Nullable Constructor<?> constructor;

  /** Compiles at once: planning can be cancelled, and an operator's start cannot. */
  public FragmentClass(String classBody) {
    this.classBody = classBody;
    var unused = newInstance();
  }

  private Generated newInstance() {
    try {
      Constructor<?> compiled = constructor;
      if (compiled == null) {
        ClassBodyEvaluator compiler = new ClassBodyEvaluator();
        compiler.setParentClassLoader(Generated.class.getClassLoader());
        compiler.setExtendedClass(Generated.class);
        compiler.cook(classBody);
        compiled = compiler.getClazz().getConstructor();
        constructor = compiled;
      }
      return (Generated) compiled.newInstance();
    } catch (CompileException | ReflectiveOperationException | RuntimeException e) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "An expression cannot be compiled for the types of its arguments; add a CAST",
          e);
    }
  }
}
