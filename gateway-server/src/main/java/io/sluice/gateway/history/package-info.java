/** What streams have received, kept in memory or journalled in the store. */
@NullMarked
package io.sluice.gateway.history;

import org.jspecify.annotations.NullMarked;
