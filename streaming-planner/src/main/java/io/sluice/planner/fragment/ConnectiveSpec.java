package io.sluice.planner.fragment;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An OR, which the first TRUE decides, or an AND, which the first FALSE does. */
public record ConnectiveSpec(List<Alternatives> operands, boolean decisive)
    implements FragmentSpec {
  @Override
  public Fragment load(Object[] constants) {
    ConditionSearch search = new ConditionSearch(operands, decisive, constants);
    return new Fragment() {
      @Override
      protected @Nullable Object compute(CurrentRow row) {
        int found = search.first(row);
        return found == ConditionSearch.UNKNOWN ? null : (Object) ((found >= 0) == decisive);
      }
    };
  }
}
