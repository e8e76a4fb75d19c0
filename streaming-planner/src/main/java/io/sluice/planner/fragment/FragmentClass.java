package io.sluice.planner.fragment;

import com.google.common.primitives.Ints;
import io.sluice.planner.runtime.ClassCompiler;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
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
  private transient volatile @Nullable Supplier<Generated> compiled;

  /** Compiles at once: planning can be cancelled, and an operator's start cannot. */
  public FragmentClass(String classBody) {
    this.classBody = classBody;
    var unused = newInstance();
  }

  private Generated newInstance() {
    Supplier<Generated> instances = compiled;
    if (instances == null) {
      instances = ClassCompiler.compile(Generated.class, classBody);
      compiled = instances;
    }
    return instances.get();
  }
}
