/**
 * The logs that all queries follow, with the cursors and the filter index that they read through.
 */
@NullMarked
package io.sluice.engine.log;

import org.jspecify.annotations.NullMarked;
