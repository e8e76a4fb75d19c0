/** How rows pass from one task to another. */
@NullMarked
package io.sluice.flink.exchange;

import org.jspecify.annotations.NullMarked;
