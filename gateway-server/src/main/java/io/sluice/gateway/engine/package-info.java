/** Runs statements: the one place where the catalog, the planner and the queries meet. */
@NullMarked
package io.sluice.gateway.engine;

import org.jspecify.annotations.NullMarked;
