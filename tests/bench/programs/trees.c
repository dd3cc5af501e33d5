// Trees: builds, walks and frees complete binary trees of depth 14.
#include <stdio.h>
#include <stdlib.h>

typedef struct Tree {
    struct Tree *left, *right;
    long value;
} Tree;

static Tree *build(long depth, long label) {
    if (depth == 0) return NULL;
    Tree *node = malloc(sizeof *node);
    node->left = build(depth - 1, 2 * label);
    node->value = label % 7;
    node->right = build(depth - 1, 2 * label + 1);
    return node;
}

static long weigh(const Tree *tree) { return tree ? weigh(tree->left) + tree->value + weigh(tree->right) : 0; }

static void release(Tree *tree) {
    if (!tree) return;
    release(tree->left);
    release(tree->right);
    free(tree);
}

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) {
        Tree *tree = build(14, i);
        total += weigh(tree);
        release(tree);
    }
    printf("%ld\n", total);
}
