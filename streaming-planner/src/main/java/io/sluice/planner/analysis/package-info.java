/** Checks a parsed query against the catalog and turns it into relational algebra. */
@NullMarked
package io.sluice.planner.analysis;

import org.jspecify.annotations.NullMarked;
