package io.sluice.planner.fragment;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A CASE. The last of the results is that of ELSE. */
public record ChoiceSpec(List<Alternatives> conditions, List<Integer> results)
    implements FragmentSpec {
  @Override
  public Fragment load(Object[] constants) {
    ConditionSearch search = new ConditionSearch(conditions, true, constants);
    Fragment[] loaded = Fragment.among(constants, results);
    return new Fragment() {
      @Override
      protected @Nullable Object compute(CurrentRow row) {
        int found = search.first(row);
        return loaded[found < 0 ? loaded.length - 1 : found].valueAt(row);
      }
    };
  }
}
