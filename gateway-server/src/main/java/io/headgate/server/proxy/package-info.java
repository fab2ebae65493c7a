/**
 * The proxy port. A call passes through these classes in order, all on its connection's event loop:
 *
 * <ol>
 *   <li>{@code ClientConnection} checks HTTP framing and keeps one exchange at a time on the socket.
 *   <li>{@code FrontDoor} routes and authenticates from the head alone, before any of the body is kept.
 *   <li>{@code Exchange} is the call's state machine: it collects the body, has {@code CallPlanner} describe the call,
 *       waits for admission and starts attempts.
 *   <li>{@code Attempt} holds one ticket and one provider connection, and settles the ticket exactly once.
 *   <li>A {@code Relay} reads the provider's reply and decides when it is committed to the client.
 *   <li>{@code ClientReply} writes the one answer and records the call.
 * </ol>
 *
 * <p>Flow control: when a client's socket is full, its attempt stops reading from the provider and stops the idle
 * clock, and both resume when the socket drains. A client that stays full for a minute is disconnected. Reading from
 * the client never stops, because that is how its leaving is noticed.
 *
 * <p>A write can complete inline and lead to the next request, so every class changes its state before it writes.
 */
@NullMarked
package io.headgate.server.proxy;

import org.jspecify.annotations.NullMarked;
