/** The entries that logs keep, in memory or in storage. */
@NullMarked
package io.sluice.engine.journal;

import org.jspecify.annotations.NullMarked;
