/** Top-N and deduplication: the rows that a rank lets through. */
@NullMarked
package io.sluice.core.ranking;

import org.jspecify.annotations.NullMarked;
