/** UNION ALL of streams. */
@NullMarked
package io.sluice.core.union;

import org.jspecify.annotations.NullMarked;
