/** What streams have received, kept in memory or journalled in the store. */
@NullMarked
package io.sluice.engine.journal;

import org.jspecify.annotations.NullMarked;
