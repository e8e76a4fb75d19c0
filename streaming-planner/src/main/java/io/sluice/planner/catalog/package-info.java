/** What the planner needs to know of the catalog. */
@NullMarked
package io.sluice.planner.catalog;

import org.jspecify.annotations.NullMarked;
