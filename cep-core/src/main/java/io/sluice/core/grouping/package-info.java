/** GROUP BY and DISTINCT as results that change, also over a sliding data window. */
@NullMarked
package io.sluice.core.grouping;

import org.jspecify.annotations.NullMarked;
