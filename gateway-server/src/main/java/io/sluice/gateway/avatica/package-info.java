/**
 * Serves Avatica's protocol: the control calls of Sluice's driver, and all calls of stock clients.
 */
@NullMarked
package io.sluice.gateway.avatica;

import org.jspecify.annotations.NullMarked;
