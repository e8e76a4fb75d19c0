/**
 * Reads the splits of a scan through its filters and projections, on several threads if they are
 * large.
 */
@NullMarked
package io.sluice.planner.scan;

import org.jspecify.annotations.NullMarked;
