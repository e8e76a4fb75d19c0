/** The numbered rows that subscriptions keep until they are acknowledged, and their readers. */
@NullMarked
package io.sluice.engine.subscription;

import org.jspecify.annotations.NullMarked;
