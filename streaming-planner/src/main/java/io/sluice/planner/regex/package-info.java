/** Regular expressions that take time in proportion to text times pattern. */
@NullMarked
package io.sluice.planner.regex;

import org.jspecify.annotations.NullMarked;
