// Maps: counts 20,000 pseudo-random keys in an ordered map (an AVL tree, updated in place).
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
    struct Node *left, *right;
    long key, value, height;
} Node;

static long height(const Node *node) { return node ? node->height : 0; }

static Node *measure(Node *node) {
    long left = height(node->left), right = height(node->right);
    node->height = 1 + (left > right ? left : right);
    return node;
}

static Node *rotate_right(Node *node) {
    Node *top = node->left;
    node->left = top->right;
    top->right = measure(node);
    return measure(top);
}

static Node *rotate_left(Node *node) {
    Node *top = node->right;
    node->right = top->left;
    top->left = measure(node);
    return measure(top);
}

static Node *balance(Node *node) {
    long lean = height(node->left) - height(node->right);
    if (lean > 1) {
        if (height(node->left->left) < height(node->left->right)) node->left = rotate_left(node->left);
        return rotate_right(node);
    }
    if (lean < -1) {
        if (height(node->right->right) < height(node->right->left)) node->right = rotate_right(node->right);
        return rotate_left(node);
    }
    return measure(node);
}

static Node *insert(Node *node, long key, long value) {
    if (!node) {
        node = malloc(sizeof *node);
        *node = (Node){NULL, NULL, key, value, 1};
        return node;
    }
    if (key == node->key) {
        node->value = value;
        return node;
    }
    if (key < node->key) node->left = insert(node->left, key, value);
    else node->right = insert(node->right, key, value);
    return balance(node);
}

static long get(const Node *node, long key) {
    while (node && node->key != key) node = key < node->key ? node->left : node->right;
    return node ? node->value : 0;
}

static void release(Node *node) {
    if (!node) return;
    release(node->left);
    release(node->right);
    free(node);
}

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) {
        Node *counts = NULL;
        for (long left = 20000, seed = i; left > 0; left--, seed = seed * 48271 % 2147483647) {
            long key = seed % 5000, seen = get(counts, key);
            counts = insert(counts, key, seen + 1);
            total += seen;
        }
        release(counts);
    }
    printf("%ld\n", total);
}
