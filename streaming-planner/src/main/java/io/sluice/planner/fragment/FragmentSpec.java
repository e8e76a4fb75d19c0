package io.sluice.planner.fragment;

import java.io.Serializable;

/**
 * A {@link Fragment} as one of a program's constants. It names what it uses, other fragments too,
 * by their indexes among those, so an expression of any depth is serialized flat.
 */
public interface FragmentSpec extends Serializable {
  /** The constants before its own have been loaded. */
  Fragment load(Object[] constants);
}
