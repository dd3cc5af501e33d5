// Sends one request line over and over to a loopback port, and checks that each reply holds a text.
// Prints the replies a second, and the share of one core that it used itself.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 15, PATIENCE_MS = 10000 };

// The part of a reply that has arrived so far.
typedef struct {
    size_t length;
    char text[BUFFER_BYTES];
} Inbox;

static void fail(const char *what) {
    fprintf(stderr, "%s\n", what);
    exit(1);
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static int connect_to(int port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0) fail("cannot connect");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return fd;
}

static void send_all(int fd, const char *bytes, size_t length) {
    if (length > 0 && write(fd, bytes, length) != (ssize_t)length) fail("cannot send");
}

// Reads what has arrived, and gives the number of replies that it completed.
static int receive(int fd, Inbox *inbox, const char *expected) {
    ssize_t got = read(fd, inbox->text + inbox->length, BUFFER_BYTES - inbox->length);
    if (got <= 0) fail("the connection ended, or a reply is too long");
    char *line = inbox->text, *end = line + inbox->length + got, *newline;
    int replies = 0;
    for (; (newline = memchr(line, '\n', end - line)); line = newline + 1, replies++) {
        *newline = '\0';
        if (!strstr(line, expected)) fail(line);
    }
    inbox->length = end - line;
    memmove(inbox->text, line, inbox->length);
    return replies;
}

int main(int argc, char **argv) {
    if (argc != 7) fail("usage: load_generator PORT CONNECTIONS IN_FLIGHT SECONDS REQUEST EXPECTED");
    int port = atoi(argv[1]), count = atoi(argv[2]), in_flight = atoi(argv[3]), duration = atoi(argv[4]);
    size_t length = strlen(argv[5]);
    char *requests = malloc(length * in_flight);
    struct pollfd *sockets = calloc(count, sizeof *sockets);
    Inbox *inboxes = calloc(count, sizeof *inboxes);
    if (!requests || !sockets || !inboxes) fail("out of memory");
    for (int i = 0; i < in_flight; i++) memcpy(requests + i * length, argv[5], length);
    for (int i = 0; i < count; i++) sockets[i] = (struct pollfd){.fd = connect_to(port), .events = POLLIN};

    double started = seconds(CLOCK_MONOTONIC), busy = seconds(CLOCK_PROCESS_CPUTIME_ID), elapsed = 0;
    long total = 0;
    for (int i = 0; i < count; i++) send_all(sockets[i].fd, requests, length * in_flight);
    for (; elapsed < duration; elapsed = seconds(CLOCK_MONOTONIC) - started) {
        if (poll(sockets, count, PATIENCE_MS) <= 0) fail("no reply came");
        for (int i = 0; i < count; i++) {
            if (!sockets[i].revents) continue;
            int replies = receive(sockets[i].fd, &inboxes[i], argv[6]);
            send_all(sockets[i].fd, requests, length * replies);
            total += replies;
        }
    }
    printf("%f %f\n", total / elapsed, (seconds(CLOCK_PROCESS_CPUTIME_ID) - busy) / elapsed);
}
