/** Runs statements: the one place where the catalog, the planner and the queries meet. */
@NullMarked
package io.sluice.engine.local;

import org.jspecify.annotations.NullMarked;
