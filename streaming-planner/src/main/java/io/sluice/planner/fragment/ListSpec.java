package io.sluice.planner.fragment;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An ARRAY or a STRUCT. */
public record ListSpec(List<Integer> members) implements FragmentSpec {
  @Override
  public Fragment load(Object[] constants) {
    Fragment[] loaded = Fragment.among(constants, members);
    return new Fragment() {
      @Override
      protected Object compute(CurrentRow row) {
        @Nullable Object[] values = new Object[loaded.length];
        for (int member = 0; member < values.length; member++) {
          values[member] = loaded[member].valueAt(row);
        }
        return Arrays.asList(values);
      }
    };
  }
}
